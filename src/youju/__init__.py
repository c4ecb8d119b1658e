"""Youju checks what an AI agent says and does against evidence."""
