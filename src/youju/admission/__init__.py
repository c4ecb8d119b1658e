"""Whether a call may be sent, given the ledger's earlier entries. Pure functions, for live calls and saved ledgers."""
