# frozen_string_literal: true

require 'minitest'

module TaitiLocators
  # Wraps each test, with its setup and teardown.
  module Run
    def run
      path, line = method(name).source_location
      title = "#{self.class}##{name}"
      TaitiLocators.start({ path: path, line: line, name: title }, Regexp.escape(title))
      result = super
      status = result.skipped? ? 'skipped' : 'failed'
      TaitiLocators.finish(result.passed? ? 'passed' : status, result.failure&.error)
      result
    end
  end
end

Minitest::Test.prepend(TaitiLocators::Run)
