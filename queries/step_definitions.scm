; Which calls start like a step's keyword?
;
; The keyword may be in any spoken language, so it is whatever does not start like an ordinary method.
((call !receiver) @step
  (#not-match? @step "^([a-z_]|(Before|After|Around|AfterStep|Transform|World|ParameterType)[ ({])"))
