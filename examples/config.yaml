# A config for the documents beside it, which describe Qinglan (青岚), an invented product.
knowledge_sources:
  - name: qinglan
    type: local_directory
    path: knowledge   # a relative path starts at the folder of this file
tool_audit: {rules_file: rules.yaml}
