# What an agent may call. Any other tool is blocked.
whitelist:
  - name: execute_sql
    allowed_params: [query]
    max_query_length: 500
    forbidden_keywords: [DROP, TRUNCATE, DELETE]
  - name: bash
    params: {command: {shell: {allow: [ls, cat, grep, git status]}}}
  - name: read_file
    params: {path: {path: {roots: [knowledge]}}}
  - name: fetch
    params: {url: {url: {hosts: [docs.example.com]}}}
  - name: refund
    approval: required
    idempotency_key: request_id
    schema:
      required: [amount]
      properties:
        amount: {type: number, minimum: 0, maximum: 500}
  - name: "get_*"
