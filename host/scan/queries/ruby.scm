(method name: (_) @name) @function
(singleton_method name: (_) @name) @function
(class name: (_) @name) @class
; A module is mixed in and called by name, as a class is.
(module name: (_) @name) @class
(assignment left: (constant) @name) @variable
(comment) @lead

(call !receiver method: (_) @call)
(call receiver: (_) method: (_) @member)
(call receiver: [(constant) (scope_resolution)] @call method: (_) @_method (#eq? @_method "new"))
(superclass (_) @inherit)
(call
  method: (_) @_method
  arguments: (argument_list [(constant) (scope_resolution)] @inherit)
  (#any-of? @_method "include" "extend" "prepend"))
((call method: (_) @_method) @module (#any-of? @_method "require" "require_relative"))

; -- Structure --
[(identifier) (constant) (instance_variable) (class_variable) (global_variable)] @use
(pair key: (hash_key_symbol) @use !value)
(self) @self
[(string) (integer) (float) (true) (false) (regex)] @literal
(nil) @nothing
(scope_resolution scope: (_) @of name: (_) @key) @access
(scope_resolution !scope name: (_) @of @top) @same
(call receiver: (_) @of method: [(identifier) (constant)] @key @access)
(call method: (_) @of) @invoke
(element_reference object: (_) @of) @element
(parenthesized_statements (_) @of .) @same
(assignment right: (_) @of) @same
(operator_assignment operator: "||=" right: (_) @of) @same
(binary left: (_) @of operator: "||") @same
(binary operator: ["||" "&&"] right: (_) @of) @same
(conditional consequence: (_) @of) @same
(conditional alternative: (_) @of) @same
[(array) (hash)] @collection
[(block) (do_block) (lambda)] @block
(method body: (body_statement (_) @result .))
(singleton_method body: (body_statement (_) @result .))
(return (argument_list . (_) @result .))

; Methods that are named by a symbol.
(block_argument (simple_symbol) @key @access @call)
(call
  receiver: (_) @of
  method: (_) @_method
  arguments: (argument_list . (simple_symbol) @key @access)
  (#any-of? @_method "__send__" "instance_method" "method" "public_send" "respond_to?" "send" "try"))
(call
  !receiver
  method: (_) @_method
  arguments: (argument_list . (simple_symbol) @use)
  (#any-of? @_method "__send__" "autoload" "instance_method" "method" "public_send" "respond_to?" "send"))
(call
  !receiver
  method: (_) @_method
  arguments: (argument_list (simple_symbol) @use)
  (#match? @_method "^((skip_)?(before|after|around)_\\w+|helper_method|module_function|private|private_class_method|private_constant|protected|public|validate)$"))
(call
  method: (_) @_method
  arguments: (argument_list . (simple_symbol) @name @variable . (simple_symbol) @use)
  (#eq? @_method "alias_method"))
(alias name: (_) @name @variable alias: (_) @use)

; A method is called by being named.
(method name: (identifier) @bind @getter)
(singleton_method name: (identifier) @bind @getter)
(singleton_method object: [(constant) (identifier)] @holder name: (identifier) @bind)
(call
  !receiver
  method: (_) @_method
  arguments: (argument_list (simple_symbol) @name @variable)
  (#any-of? @_method "attr" "attr_accessor" "attr_reader" "attr_writer"))
(assignment left: [(identifier) (constant)] @bind right: (_) @value)
(assignment left: (scope_resolution name: (_) @bind) right: (_) @value)
(operator_assignment left: (identifier) @bind operator: "||=" right: (_) @value)
(assignment left: [(instance_variable) (class_variable)] @bind "=" @holder @self right: (_) @value)
(operator_assignment left: [(instance_variable) (class_variable)] @bind operator: "||=" @holder @self right: (_) @value)
(left_assignment_list (identifier) @bind)
(destructured_left_assignment (identifier) @bind)
(rest_assignment (identifier) @bind)
(method_parameters (identifier) @bind)
(block_parameters (identifier) @bind)
(lambda_parameters (identifier) @bind)
(destructured_parameter (identifier) @bind)
(optional_parameter name: (_) @bind)
(keyword_parameter name: (_) @bind)
(splat_parameter name: (_) @bind)
(hash_splat_parameter name: (_) @bind)
(block_parameter name: (_) @bind)
(for pattern: (identifier) @bind)
(exception_variable (identifier) @bind)
(rescue exceptions: (exceptions . (_) @value .) variable: (exception_variable (identifier) @bind))
(in_clause pattern: (identifier) @bind)
(match_pattern pattern: (identifier) @bind)
(array_pattern (identifier) @bind)
(find_pattern (identifier) @bind)
(as_pattern name: (_) @bind)
(keyword_pattern key: (hash_key_symbol) @bind !value)
(keyword_pattern value: (identifier) @bind)
