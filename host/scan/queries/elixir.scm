; Every form is a call, so forms are told by name. Inner nodes are `_`, which compiles much faster.
(call
  target: (identifier) @_form
  . (_ . [(alias) @name (dot right: (alias) @name)])
  (#any-of? @_form "defmodule" "defprotocol")) @class
(call target: (identifier) @_form . (_ . (alias) @name @inherit) (#eq? @_form "defimpl")) @scope
(call
  target: (identifier) @_form
  . (_ . [(identifier) @name
                (_ target: (identifier) @name @label)
                (_ left: [(identifier) @name (_ target: (identifier) @name @label)] operator: "when")])
  (#any-of? @_form "def" "defp" "defmacro" "defmacrop" "defguard" "defguardp" "defdelegate" "defn" "defnp")
  (#not-eq? @name "unquote")) @function
(unary_operator
  operator: "@"
  operand: (_
    target: (identifier) @_form
    . (_ . (_ left: [(identifier) @name (_ target: (identifier) @name)])))
  (#any-of? @_form "type" "typep" "opaque")) @class @block
(unary_operator
  operator: "@"
  operand: (_
    target: (identifier) @_form
    . (_ . (_
      left: [(identifier) @name (_ target: (identifier) @name) (_ left: (_ target: (identifier) @name))])))
  (#any-of? @_form "callback" "macrocallback")) @function
(unary_operator
  operator: "@"
  operand: (_ target: (identifier) @name)
  (#not-any-of? @name
    "after_compile" "before_compile" "behaviour" "callback" "compile" "deprecated" "derive" "describetag"
    "dialyzer" "doc" "enforce_keys" "external_resource" "file" "impl" "macrocallback" "moduledoc" "moduletag"
    "on_definition" "on_load" "opaque" "optional_callbacks" "shortdoc" "spec" "tag" "type" "typedoc" "typep")) @variable
(comment) @lead
(unary_operator
  operator: "@"
  operand: (_ target: (identifier) @_form)
  (#any-of? @_form "deprecated" "doc" "impl" "spec" "typedoc")) @lead

(call
  target: (identifier) @call
  (#not-match? @call "^(def(p|macrop?|guardp?|delegate|module|protocol|impl|struct|exception)?|alias|import|require|use|case|cond|for|if|quote|receive|try|unless|unquote|with)$"))
(call target: (_ right: (identifier) @member))
(binary_operator operator: "|>" right: (identifier) @call)
(struct (alias) @call)
; An attribute only looks like a call, and so does the head of a type or a spec.
(unary_operator operator: "@" operand: (_ target: (identifier) @label))
(unary_operator
  operator: "@"
  operand: (_
    target: (identifier) @_form
    . (_ . (_
      left: [(_ target: (identifier) @label) (_ left: (_ target: (identifier) @label))])))
  (#any-of? @_form "spec" "type" "typep" "opaque" "callback" "macrocallback"))
(call target: (identifier) @_form . (_ . (alias) @inherit) (#eq? @_form "behaviour"))
(call
  target: (identifier) @_form
  . (_ . [(alias) (dot left: (alias) right: (tuple))] @module)
  (#any-of? @_form "alias" "import" "require" "use"))

; -- Structure --
; A bare name is a variable, which never hides a function. So variables need no bindings.
(alias) @use
(call target: (identifier) @use)
(binary_operator operator: "|>" right: (identifier) @use)
(unary_operator operator: "&" operand: (binary_operator left: (identifier) @use operator: "/"))
(unary_operator operator: "@" operand: (identifier) @use)
((identifier) @self (#eq? @self "__MODULE__"))
(dot left: (atom) @literal)
(dot left: (_) @of right: (alias) @key) @access
; On a value, a name without brackets is a map's key.
(dot left: [(alias) (atom) (dot)] @of right: (identifier) @key @access)
(dot left: (identifier) @of right: (identifier) @key @access (#eq? @of "__MODULE__"))
(call target: (dot left: (_) @of right: (identifier) @key @access) (arguments))
(binary_operator operator: "|>" right: (call target: (dot left: (_) @of right: (identifier) @key @access)))
(unary_operator
  operator: "&"
  operand: (binary_operator left: (call target: (dot left: (_) @of right: (identifier) @key @access)) operator: "/"))
[(anonymous_function) (stab_clause)] @block
(call target: (identifier) @_form (do_block) @block (#any-of? @_form "describe" "quote" "test"))
(call target: (identifier) @_form @of (#eq? @_form "defimpl")) @extension

; A type needs no brackets.
(call
  target: (identifier) @_form
  (arguments . (binary_operator
    operator: "::"
    right: [(identifier) @use (binary_operator (identifier) @use) (list (identifier) @use) (tuple (identifier) @use)]))
  (#any-of? @_form "spec" "type" "typep" "opaque" "callback" "macrocallback"))
(call
  target: (identifier) @_form
  (arguments . (binary_operator left: (call (arguments [(identifier) @use (binary_operator right: (identifier) @use)]))))
  (#any-of? @_form "spec" "callback" "macrocallback"))

; Functions that are named by an atom.
(tuple . [(alias) (identifier)] @of . (atom) @key @access . [(list) (integer)] . (#match? @of "^[A-Z]|^__MODULE__$"))
(call
  target: (identifier) @_form
  (arguments . (_) @of . (atom) @key @access)
  (#any-of? @_form "apply" "function_exported?" "spawn" "spawn_link"))
(call target: (identifier) @_form (arguments . (atom) @use) (#any-of? @_form "plug" "setup" "setup_all"))
(call
  target: (identifier) @_form
  (arguments
    . (call target: (identifier) @bind @value @use) @within
    (keywords (pair key: (_) @_to value: (_) @prefix)) @_options)
  (#eq? @_form "defdelegate") (#match? @_to "^to:") (#not-match? @_options "\\bas:"))
(call
  target: (identifier) @_form
  (arguments (keywords (pair key: (_) @_to value: (_) @of) (pair key: (_) @_as value: (atom) @key @access)))
  (#eq? @_form "defdelegate") (#match? @_to "^to:") (#match? @_as "^as:"))

(call
  target: (identifier) @_form
  (arguments . [(alias) @alias (dot right: (alias) @alias)] @value) @_all
  (#eq? @_form "alias") (#not-match? @_all "\\bas:"))
(call
  target: (identifier) @_form
  (arguments . (_) @value (keywords (pair key: (_) @_as value: (alias) @alias)))
  (#any-of? @_form "alias" "require") (#match? @_as "^as:"))
(dot left: [(alias) @source (identifier)] @prefix right: (tuple) @within)
(call target: (identifier) @_form (arguments . (dot right: (tuple (alias) @alias @value))) (#eq? @_form "alias"))
(call
  target: (identifier) @_form
  (arguments . [(alias) @open (dot right: (alias)) @open (dot right: (tuple (alias) @open))]) @_all
  (#eq? @_form "import") (#not-match? @_all "\\bonly:\\s*\\["))
(call
  target: (identifier) @_form
  (arguments . (_) @prefix (keywords (pair key: (_) @_only value: (list (keywords (pair key: (_) @use @alias @value))) @within)))
  (#eq? @_form "import") (#match? @_only "^only:"))
