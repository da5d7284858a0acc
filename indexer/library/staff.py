"""The accounts and tokens that may change data through the server: `Staff(connection.engine)`."""

from indexer.workflows.staff import LoginError, Staff, StaffMember, TooManyLoginsError

__all__ = ["LoginError", "Staff", "StaffMember", "TooManyLoginsError"]
