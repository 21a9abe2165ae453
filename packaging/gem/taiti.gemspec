# frozen_string_literal: true

# packaging/package builds this, once for each platform, with that platform's binary in libexec/.
Gem::Specification.new do |spec|
  spec.name = "taiti"
  spec.version = ENV.fetch("TAITI_VERSION")
  spec.platform = ENV.fetch("TAITI_PLATFORM")
  spec.summary = "Tells a Rails team which tasks will collide"
  spec.authors = ["The taiti contributors"]
  spec.licenses = ["MIT", "Apache-2.0"]
  spec.required_ruby_version = ">= 3.0"
  spec.files = ["libexec/taiti", "LICENSE-APACHE", "LICENSE-MIT"]
  spec.bindir = "exe"
  spec.executables = ["taiti"]
end
