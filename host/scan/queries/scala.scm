(function_definition name: (_) @name) @function
(function_declaration name: (_) @name) @function
(class_definition name: (_) @name) @class
(object_definition name: (_) @name) @class
(trait_definition name: (_) @name) @class
(enum_definition name: (_) @name) @class
(full_enum_case name: (_) @name) @class
(type_definition name: (_) @name) @class
(package_object name: (_) @name @package) @scope
; A block is a value too, so it cannot be `@local`.
(template_body [(val_definition pattern: (identifier) @name) (var_definition pattern: (identifier) @name)] @variable)
(compilation_unit [(val_definition pattern: (identifier) @name) (var_definition pattern: (identifier) @name)] @variable)
(val_declaration name: (_) @name) @variable
(var_declaration name: (_) @name) @variable
(given_definition name: (_) @name) @variable
(simple_enum_case name: (_) @name) @variable
(class_parameter name: (_) @name) @variable
[(comment) (block_comment)] @lead

(call_expression function: (_) @call)
(instance_expression . (_) @call)
(extends_clause type: (_) @inherit)
(import_declaration) @module
(package_clause name: (_) @package !body)

; -- Structure --
[(identifier) (type_identifier)] @use
(type_identifier) @typename
((identifier) @self (#eq? @self "this"))
((identifier) @super (#eq? @super "super"))
(package_identifier (identifier) @label)
(access_qualifier (identifier) @label)
(arguments (assignment_expression left: (identifier) @label))
[(string) (interpolated_string_expression) (integer_literal) (boolean_literal)] @literal
((type_identifier) @literal (#any-of? @literal "Boolean" "Double" "Int" "Long" "String" "Unit"))
(null_literal) @nothing
(field_expression value: (_) @of field: (identifier) @key) @access
(stable_identifier . (_) @of (identifier) @key .) @access
(stable_type_identifier . (_) @of (type_identifier) @key) @access
(projected_type type: (_) @of selector: (_) @key) @access
(infix_expression left: (_) @of operator: (identifier) @key @access @member)
(infix_expression operator: (identifier) @of) @invoke
(postfix_expression . (_) @of . (identifier) @key @access)
; A constructor's named argument is a field.
(call_expression function: (_) @of arguments: (arguments (assignment_expression left: (identifier) @key @access))
  (#match? @of "^([\\w.]+[.])?[A-Z]\\w*$"))
(call_expression function: (_) @of) @invoke
(instance_expression . (_) @of) @same
(generic_type type: (_) @of type_arguments: (_) @arguments) @generic
(generic_function function: (_) @of (#not-match? @of "[.]asInstanceOf$")) @same
(generic_function function: (_) @_cast type_arguments: (_ (_) @of) (#match? @_cast "[.]asInstanceOf$")) @same
(parenthesized_expression (_) @of) @same
(ascription_expression type: (_) @of) @same
(lazy_parameter_type type: (_) @of) @same
(compound_type (_) @of) @same
(block (_) @of .) @same
(indented_block (_) @of .) @same
(repeated_parameter_type type: (_) @of) @collection
[(tuple_expression) (tuple_type)] @tuple
[(lambda_expression) (function_type) (colon_argument)] @local
[(block) (indented_block) (case_clause) (for_expression) (catch_clause)] @block
; A base must be inside its class, and the arguments must not be, so the first token stands for it.
(instance_expression . (_) @of (template_body . ["{" ":"] @same @base) @object)
(given_definition return_type: (_) @base body: (with_template_body)) @object
(extension_definition parameters: (parameters . (parameter type: (_) @holder))
  body: (function_definition name: (_) @bind))
(self_type (_) (_) @base)
(function_definition return_type: (_) @returns)
(function_declaration return_type: (_) @returns)
(function_definition body: (_) @result)
(function_type return_type: (_) @returns)

(type_parameters name: (_) @parameter)
(type_parameters name: (_) @parameter . bound: (upper_bound type: (_) @value))
(covariant_type_parameter name: (_) @parameter)
(contravariant_type_parameter name: (_) @parameter)
(type_definition name: (_) @bind type: (_) @value)
(function_definition name: (_) @bind @getter !parameters)
(function_declaration name: (_) @bind @getter !parameters)
(self_type . (identifier) @bind "=>" @self @value)
(val_definition pattern: (_) @bind value: (_) @value)
(val_definition pattern: (_) @bind type: (_) @type)
(var_definition pattern: (_) @bind value: (_) @value)
(var_definition pattern: (_) @bind type: (_) @type)
(val_declaration name: (_) @bind type: (_) @type)
(var_declaration name: (_) @bind type: (_) @type)
(given_definition name: (_) @bind return_type: (_) @type)
(identifiers (identifier) @bind)
(class_parameter name: (_) @bind type: (_) @type)
(parameter name: (_) @bind type: (_) @type)
(binding name: (_) @bind)
(binding name: (_) @bind type: (_) @type)
(lambda_expression parameters: (identifier) @bind)
(colon_argument lambda_start: (identifier) @bind)
(enumerator . (identifier) @bind "<-" (_) @each)
(enumerator . (identifier) @bind "=" (_) @value)
(typed_pattern pattern: (identifier) @bind type: (_) @type)
; In a pattern, a capital starts a constant.
(tuple_pattern (identifier) @bind (#match? @bind "^[a-z_]")) @from
([(case_clause pattern: (identifier) @bind)
  (case_class_pattern pattern: (identifier) @bind)
  (infix_pattern left: (identifier) @bind)
  (infix_pattern right: (identifier) @bind)
  (capture_pattern name: (identifier) @bind)
  (repeat_pattern pattern: (identifier) @bind)]
  (#match? @bind "^[a-z_]"))
(call_expression
  function: (field_expression value: (_) @each field: (_) @_method)
  arguments: (_ . (lambda_expression parameters: (identifier) @bind))
  (#any-of? @_method "exists" "filter" "find" "flatMap" "forall" "foreach" "map"))
(call_expression
  function: (field_expression value: (_) @of field: (_) @_method)
  arguments: (_ . (field_expression value: (wildcard) @element))
  (#any-of? @_method "exists" "filter" "find" "flatMap" "forall" "foreach" "map"))

; A path is flat, so each name stands for all up to it. The first may be any name in sight.
(import_declaration (identifier) @of . "." . (identifier) @key @access)
(import_declaration "." . (identifier) @alias @value .)
(import_declaration "." . (identifier) @alias @value . ",")
(import_declaration (identifier) @of . (namespace_selectors (identifier) @key @access))
(namespace_selectors (identifier) @value @alias)
(import_declaration (identifier) @of . [
  (as_renamed_identifier name: (_) @key @access @value alias: (_) @alias)
  (namespace_selectors (_ name: (_) @key @access @value alias: (_) @alias))])
(import_declaration (identifier) @open . [(namespace_wildcard) (namespace_selectors (namespace_wildcard))])
; After `package shop` and `package cart`, both are in sight.
(compilation_unit (package_clause name: (_) @source @open) . [(package_clause) (package_object)])
