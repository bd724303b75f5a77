(jsx_opening_element name: (_) @component)
(jsx_self_closing_element name: (_) @component)

; -- Structure --
([(jsx_opening_element name: (identifier) @label)
  (jsx_closing_element name: (identifier) @label)
  (jsx_self_closing_element name: (identifier) @label)]
  (#match? @label "^[a-z]"))
