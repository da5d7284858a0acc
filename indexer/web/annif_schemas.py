"""The bodies and parameters of Annif 1.5's REST API."""

from pydantic import BaseModel, Field

MOST_DOCUMENTS = 32


class ApiInfo(BaseModel):
    title: str
    version: str


class Vocab(BaseModel):
    vocab_id: str
    languages: list[str]
    size: int
    loaded: bool


class Vocabs(BaseModel):
    vocabs: list[Vocab]


class Backend(BaseModel):
    backend_id: str


class Project(BaseModel):
    project_id: str
    name: str
    language: str
    backend: Backend
    vocab: Vocab
    vocab_language: str
    is_trained: bool
    modification_time: str | None
    metadata_fields: list[str]


class Projects(BaseModel):
    projects: list[Project]


class Cutoffs(BaseModel):
    limit: int = Field(10, ge=0)
    threshold: float = Field(0, ge=0, le=1)
    language: str = Field("", description="The language of the labels")


class SuggestForm(Cutoffs):
    """Fields named `metadata_title` and the like are read too."""

    text: str


class Document(BaseModel):
    text: str
    document_id: str | None = None
    metadata: dict[str, str] = {}


class Documents(BaseModel):
    documents: list[Document] = Field(max_length=MOST_DOCUMENTS)


class Subject(BaseModel):
    uri: str = Field(min_length=1)
    label: str | None = None


class IndexedDocument(Document):
    subjects: list[Subject]


class Result(BaseModel):
    uri: str
    label: str
    notation: str | None
    score: float


class Results(BaseModel):
    results: list[Result]


class DocumentResults(Results):
    document_id: str | None


class LanguageQuestion(BaseModel):
    text: str
    languages: list[str] = Field(min_length=1, max_length=5, examples=[["en", "fi"]])


class LanguageScore(BaseModel):
    language: str | None
    score: float


class LanguageScores(BaseModel):
    results: list[LanguageScore]
