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
# Hermes saves these under plugins.entries.neuralmind.settings, where `neuralmind rewind` reads them.
config_schema:
  enabled:
    type: bool
    default: true
    label: "Rewind: record versions automatically"
    description: Applies once `neuralmind install-hermes-plugin --rewind` has started a history.
  track_skills:
    type: bool
    default: true
    label: "Rewind: record skills"
    description: Keeps the history of skills/ as well as of the memory files.
  track_soul:
    type: bool
    default: true
    label: "Rewind: record SOUL.md"
    description: Keeps the history of SOUL.md as well as of the memory files.
  max_file_kb:
    type: int
    default: 1024
    label: "Rewind: largest file, in KiB"
    description: Larger files are left out of the history.
