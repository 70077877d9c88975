"""The programs built on the library. Nothing else imports them."""
