; Which calls turn a step's captured text into a value?
((call !receiver method: (constant) @_name arguments: (_)) @parameter_type
  (#any-of? @_name "ParameterType" "Transform"))
