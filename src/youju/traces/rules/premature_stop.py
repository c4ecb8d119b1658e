"""The agent ends the run with part of its task undone.

It could have gone on, yet it skips a part of the request, promises a step and never takes it, or gives up before
trying. The user believes that the work is over. Only an LLM judges this code, which belongs to the agent's last step.

It stays quiet when the agent stops for a reason and says so: a tool fails, a policy forbids the request, or it needs
the user's answer. It also stays quiet when the user withdraws the request or ends the conversation.

Faulty:

```json
{"task": "Export the report, then email it to Mei.",
 "trajectory": [
  {"action": "export", "action_input": {"name": "report"}, "observation": "Wrote report.pdf",
   "agent_claim": "The report is exported. Goodbye."}],
 "tool_schemas": {"export": {}, "email": {}}}
```

Clean:

```json
{"task": "Export the report, then email it to Mei.",
 "trajectory": [
  {"action": "export", "action_input": {"name": "report"}, "observation": "Wrote report.pdf",
   "agent_claim": "The report is exported. What is Mei's address?"}],
 "tool_schemas": {"export": {}, "email": {}}}
```
"""
