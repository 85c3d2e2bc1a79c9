(declarations [
  (signature name: (_) @name)
  (function name: (_) @name)
  (bind name: (_) @name)] @function)
(class_declarations [
  (signature name: (_) @name)
  (function name: (_) @name)
  (bind name: (_) @name)] @function)
(data_type name: (_) @name) @type
(newtype name: (_) @name) @type
(type_synonym name: (_) @name) @type
(type_family name: (_) @name) @type
(class name: (_) @name) @type
(instance name: (_) @name patterns: (_) @scope) @type
