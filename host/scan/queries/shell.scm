(function_definition name: (_) @name) @function
; Further in, an assignment is as likely to change a variable as to define one.
(program (variable_assignment name: (variable_name) @name) @variable)
(program (declaration_command (variable_assignment name: (variable_name) @name)) @variable)
((comment) @lead (#not-match? @lead "^#!"))

(command_name (word) @call)
; Bats has `load`.
(command name: (_) @_loader . argument: (_) @module (#any-of? @_loader "source" "." "load"))

; -- Structure --
(variable_name) @use
(command_name (word) @use)
; Commands that run the function which they are given, or ask about it.
(command
  name: (_) @_runner
  . argument: [(word) @use @call (string . (string_content) @use @call .)]
  (#any-of? @_runner "coproc" "eval" "run" "time" "trap" "type"))
(command name: (_) @_runner . argument: (raw_string) @words @call (#eq? @_runner "trap"))
(command
  name: (_) @_runner
  argument: (word) @_option . argument: (word) @use @call
  (#any-of? @_runner "command" "compgen" "complete" "type") (#any-of? @_option "-F" "-t" "-v"))
(declaration_command (word) @_option (variable_name) @call (#match? @_option "^-[a-z]*[fF]"))
(unset_command (word) @_option (variable_name) @call (#eq? @_option "-f"))
; Any other argument may be a callback. With no receiver, it is never certain.
(command
  name: (_) @_runner
  argument: (word) @key @access
  (#match? @key "^_*[a-z][a-z0-9]*_\\w+$")
  (#not-any-of? @_runner "command" "compgen" "complete" "coproc" "eval" "run" "time" "trap" "type"))
(command
  name: (_) @_reader
  argument: (word) @use
  (#any-of? @_reader "mapfile" "read" "readarray") (#match? @use "^[A-Z_]+$"))

((declaration_command ["local" "declare" "typeset"] [(variable_name) @bind (variable_assignment name: (variable_name) @bind)]) @_all
  (#not-match? @_all "^\\w+\\s+-[a-zA-Z]*[fFgp]"))
