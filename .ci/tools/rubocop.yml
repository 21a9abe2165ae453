AllCops:
  NewCops: disable
  SuggestExtensions: false
  TargetRubyVersion: 3.0

Layout/LineLength:
  Max: 120

Metrics/AbcSize:
  Max: 25

Metrics/MethodLength:
  Max: 15

# Both kinds of quotes are at home in Rails.
Style/StringLiterals:
  Enabled: false

# A file's opening comment already says what its one namespace is for.
Style/Documentation:
  Enabled: false
