upstreams:
  company_data: {command: python, args: [server.py]}
entities:
  registries:
    - {name: companies, tool: search_companies, param: keyword}
  anchor:
    - {tools: ["get_*"], param: company}
results:
  - {tools: [get_filings], budget: 2000}
