"""The process that keeps Youju loaded between hook calls. hooks/client.py describes the exchange."""
