"""A campaign's SQLite file. All the SQL is in this package.

`schema` has the tables and their versions, `database` opens the file, `queries` and
`plan_queries` read and change it, and `writer` commits the server's changes.
"""

from mtgauge.campaign.store.database import changing, connect, creating, reading, require_free
from mtgauge.campaign.store.queries import settings_of

__all__ = ["changing", "connect", "creating", "reading", "require_free", "settings_of"]
