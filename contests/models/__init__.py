from .audit import DeletedPlayer, Revision, RevisionPlayer
from .categories import Category, StartingRating
from .contests import Contest
from .entrants import Bye, Entrant, Member, Pairing, Submission
from .imports import FactChange, Import, Receipt, Upload, UploadChunk
from .invitations import Invitation, JoinRequest
from .jobs import Job
from .matches import Match, Participant
from .pictures import Picture
from .players import Alias, Merge, Player
from .reports import Report, ReportedPlayer
from .site import Site
from .users import AnsweredPost, IdempotencyKey, Token, User

__all__ = [
    "Alias",
    "AnsweredPost",
    "Bye",
    "Category",
    "Contest",
    "DeletedPlayer",
    "Entrant",
    "FactChange",
    "IdempotencyKey",
    "Import",
    "Invitation",
    "Job",
    "JoinRequest",
    "Match",
    "Member",
    "Merge",
    "Pairing",
    "Participant",
    "Picture",
    "Player",
    "Receipt",
    "Report",
    "ReportedPlayer",
    "Revision",
    "RevisionPlayer",
    "Site",
    "StartingRating",
    "Submission",
    "Token",
    "Upload",
    "UploadChunk",
    "User",
]
