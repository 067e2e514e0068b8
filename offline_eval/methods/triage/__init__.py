"""Which translations can ship unread, and which a person must read."""
