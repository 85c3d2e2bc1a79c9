(function_declaration "func" . name: (_) @name) @function
(protocol_function_declaration "func" . name: (_) @name) @function
(init_declaration "init" @name) @function
(deinit_declaration "deinit" @name) @function
(subscript_declaration "subscript" @name) @function
(class_declaration name: (_) @name) @type
(protocol_declaration name: (_) @name) @type
(typealias_declaration "typealias" . name: (_) @name) @type
(property_declaration name: (pattern (simple_identifier) @name)) @variable

; Imports
(import_declaration (identifier . (simple_identifier) @from)) @import.all

; Locals
(parameter (simple_identifier) @local . ":" (_) @local.type)
(lambda_parameter (simple_identifier) @local)
(property_declaration
  name: (pattern) @local
  (type_annotation)? @local.type
  value: (_)? @local.value)
(for_statement item: (_) @local collection: (_) @local.each)
(_ bound_identifier: (simple_identifier) @local)
