; A declarator nests its name inside pointers, arrays and parentheses: it is unwrapped in code.
(function_definition declarator: (_) @declarator) @function
(type_definition declarator: (_) @declarator) @type
(declaration declarator: (_) @declarator) @variable
(struct_specifier name: (_) @name body: (_)) @type
(union_specifier name: (_) @name body: (_)) @type
(enum_specifier name: (_) @name body: (_)) @type
(enumerator name: (_) @name) @variable
(preproc_def name: (_) @name) @macro
(preproc_function_def name: (_) @name) @macro

; Imports
(preproc_include path: (_) @from) @import.all

; Locals
(parameter_declaration type: (_) @local.type declarator: (_) @local)
(field_declaration type: (_) @local.type declarator: (_) @local)
(declaration type: (_) @local.type declarator: (_) @local)
