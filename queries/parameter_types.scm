; Which calls turn a step's captured text into a value?
((call !receiver) @parameter_type
  (#match? @parameter_type "^(ParameterType|Transform)[ (]"))
