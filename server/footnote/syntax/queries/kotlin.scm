(function_declaration name: (_) @name) @function
(secondary_constructor "constructor" @name) @function
(class_declaration name: (_) @name) @type
(object_declaration name: (_) @name) @type
(type_alias type: (_) @name) @type
(property_declaration (variable_declaration . (identifier) @name)) @variable
