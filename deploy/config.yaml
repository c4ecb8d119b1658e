# Every replica reads this file. Add `tool_audit`, and `upstreams` for the proxy.
knowledge_sources:
  - {name: knowledge, path: knowledge}
store: {url: "${YOUJU_STORE_URL}"}
cache: {backend: redis, url: "${YOUJU_CACHE_URL}"}
server:
  tokens:
    - {name: team, token: "${YOUJU_TOKEN}", role: agent}
    - {name: reviewer, token: "${YOUJU_REVIEWER_TOKEN}", role: reviewer}
