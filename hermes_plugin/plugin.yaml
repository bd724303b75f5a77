name: neuralmind
version: 0.1.0
description: Gives every turn the code that it is about, and a new session a recap of the last one.
kind: standalone
requires_hermes: ">=0.19.0"
provides_hooks:
  - pre_llm_call
  - post_tool_call
  - post_llm_call
  - transform_tool_result
  - transform_llm_output
  - on_session_start
  - on_session_end
