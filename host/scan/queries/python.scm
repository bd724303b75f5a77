(function_definition name: (_) @name) @function
(class_definition name: (_) @name) @class
(assignment left: (identifier) @name) @variable
[(comment) (decorator)] @lead

(call function: (_) @call)
(decorator [(identifier) (attribute)] @call)
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript)] @inherit))
[(import_statement) (import_from_statement)] @module

; -- Structure --
(identifier) @use
(type (string (string_content) @use @of)) @same
(subscript subscript: (string (string_content) @use @of) @same
  (#match? @use "^[A-Z][a-z]"))
((identifier) @self (#eq? @self "self"))
((call function: (identifier) @_name) @super (#eq? @_name "super"))
(keyword_argument name: (_) @label)
(keyword_pattern . (identifier) @label)
[(string) (concatenated_string) (integer) (float) (true) (false)] @literal
(none) @nothing
(attribute object: (_) @of attribute: (_) @key) @access
(member_type (type) @of (identifier) @key) @access
(call function: (_) @of) @invoke
(call function: (_) @_name arguments: (argument_list . (_) @of)
  (#any-of? @_name "cast" "t.cast" "typing.cast")) @same
(generic_type (identifier) @of (type_parameter) @arguments) @generic
(subscript value: (_) @of) @element
(subscript value: (_) @of subscript: (_) @argument
  (#match? @of "(^|[.])([A-Z][a-z]\\w*|dict|list|set|tuple|type)$")) @generic
(await (_) @of) @same
(parenthesized_expression (_) @of) @same
(union_type (_) @of) @same
(boolean_operator (_) @of) @same
(binary_operator left: (_) @of operator: "|") @same
(binary_operator operator: "|" right: (_) @of) @same
(conditional_expression . (_) @of) @same
(conditional_expression (_) @of .) @same
(assignment right: (_) @of) @same
[(list) (set) (dictionary) (dictionary_comprehension) (set_comprehension)] @collection
(list (_) @of) @collection
(list_comprehension body: (_) @of) @collection
[(tuple) (expression_list)] @tuple
(lambda) @local
[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @block
(function_definition return_type: (_) @returns)
(return_statement (_) @result)
(class_definition superclasses: (argument_list (call) @base))

(assignment left: [(identifier) (pattern_list) (tuple_pattern)] @bind right: (_) @value)
(assignment left: (identifier) @bind type: (_) @type)
(assignment left: (attribute object: (_) @_self attribute: (_) @bind) right: (_) @value (#eq? @_self "self"))
(assignment left: (attribute object: (_) @_self attribute: (_) @bind) type: (_) @type (#eq? @_self "self"))
(named_expression name: (_) @bind value: (_) @value)
(pattern_list (_) @bind) @from
(tuple_pattern (_) @bind) @from
(for_statement left: (_) @bind right: (_) @each)
(for_in_clause left: (_) @bind right: (_) @each)
(as_pattern . (_) @value alias: (_) @bind)
(parameters (identifier) @bind)
(parameters . (identifier) @bind @self @value (#eq? @bind "cls"))
(lambda_parameters (identifier) @bind)
(default_parameter name: (_) @bind)
(typed_parameter . (identifier) @bind type: (_) @type)
(typed_default_parameter name: (_) @bind type: (_) @type)
(list_splat_pattern (identifier) @bind @collection @value)
(dictionary_splat_pattern (identifier) @bind @collection @value)
(type_alias_statement left: (type (identifier) @bind) right: (_) @value)
(global_statement (identifier) @outer)
(nonlocal_statement (identifier) @outer)
(decorated_definition
  (decorator) @_decorator
  definition: (function_definition name: (_) @bind @getter)
  (#match? @_decorator "property$"))

(import_statement name: (dotted_name . (identifier) @source @value @alias))
(import_statement name: (dotted_name (identifier) @label))
(import_statement name: (aliased_import name: (_) @source @value alias: (_) @alias))
(import_from_statement module_name: (_) @prefix @source) @within
(import_from_statement name: (dotted_name . (identifier) @value @alias))
(import_from_statement name: (aliased_import name: (_) @value alias: (_) @alias))
(import_from_statement module_name: (_) @open (wildcard_import))
(class_pattern (dotted_name) @use)
(dotted_name (identifier) (identifier) @label)
