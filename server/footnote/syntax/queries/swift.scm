(function_declaration "func" . name: (_) @name) @function
(protocol_function_declaration "func" . name: (_) @name) @function
(init_declaration "init" @name) @function
(deinit_declaration "deinit" @name) @function
(subscript_declaration "subscript" @name) @function
(class_declaration name: (_) @name) @type
(protocol_declaration name: (_) @name) @type
(typealias_declaration "typealias" . name: (_) @name) @type
(property_declaration name: (pattern (simple_identifier) @name)) @variable
