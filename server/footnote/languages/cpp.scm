(class_specifier name: (_) @name body: (_)) @type
(alias_declaration name: (_) @name) @type
(concept_definition name: (_) @name) @type
(namespace_definition name: (_) @name) @module
(template_parameter_list) @leading

; Imports
(using_declaration "namespace" (_) @from) @import.open
(using_declaration . "using" . (qualified_identifier) @path) @import
(namespace_alias_definition name: (_) @alias (_) @path) @import

; Locals
(declaration
  type: (placeholder_type_specifier)
  declarator: (init_declarator value: (_) @local.value) @local)
(optional_parameter_declaration type: (_) @local.type declarator: (_) @local)
(for_range_loop type: (_) @local.type declarator: (_) @local right: (_) @local.each)
(type_parameter_declaration (type_identifier) @local)
