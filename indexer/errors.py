"""The errors that catalogist raises. Each message names the cause and the remedy."""


class CatalogistError(Exception):
    """Anything that a user can put right."""


class InputError(CatalogistError):
    """A file, record, option or query that cannot be used as given."""


class NotFoundError(CatalogistError):
    """No such library, record or category."""


class NotTrainedError(CatalogistError):
    """The library has no model yet, or too little to learn one from."""


class ConflictError(CatalogistError):
    """The request would lose data, or clashes with other work on the library."""


class StoredDataError(CatalogistError):
    """Stored data is damaged, or has a newer format version."""


class EngineError(CatalogistError):
    """The engine refused a request, or answered only in part."""


class EngineUnavailableError(EngineError):
    """The engine cannot be reached, installed or started."""
