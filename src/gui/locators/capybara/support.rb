# frozen_string_literal: true

# Written by `taiti locators record`, which replaces any change made here.
#
# Under `taiti locators`, tells taiti about each Capybara finder and uses the locator that it
# answers. In any other run, saves the page when a finder fails, for `taiti locators repair
# --captures`. What a test typed is hidden before a page leaves the browser.
#
# This file runs on Ruby 2.5 and later.

require 'capybara'
require 'digest'
require 'fileutils'
require 'json'
require 'socket'
require 'tmpdir'

# Holds the test that is running, which is called a scenario in every framework.
module TaitiLocators
  HERE = File.realpath(__FILE__)
  SCRIPT = File.read(HERE, encoding: 'UTF-8').split(/^__END__\r?\n/, 2).last.to_s
  CALL = "(function () { #{SCRIPT}\n return taiti(...arguments); }).apply(null, arguments)".freeze
  CAPTURES = '.taiti/locators/captures'
  COUNTS = %i[count minimum maximum between].freeze

  # A value this long is no everyday word, so later scenarios hide it too.
  DISTINCTIVE = 8

  class << self
    attr_accessor :scenario

    def typed
      @typed ||= []
    end

    def describe(error)
      "#{error.message.scrub.strip.lines.first.to_s.strip} (#{error.class})"
    end

    # `selection` is how the framework is told to run this test alone.
    def start(test, selection)
      address = ENV.fetch('TAITI_LOCATORS', nil)
      self.scenario = Scenario.new(address ? Conversation.new(address, test, selection) : Capture.new(test))
    end

    def finish(status, error)
      scenario&.listener&.finish(status, error && describe(error))
    ensure
      self.scenario = nil
      typed.select! { |value| value.length >= DISTINCTIVE }
      typed.uniq!
    end
  end

  # One call of a finder or an assertion, and the page that it saw.
  class Lookup
    attr_reader :kind, :text
    attr_accessor :matched

    def initialize(scope, arguments, options)
      @scope = scope
      @options = options
      @config = scope.session.config
      kind, text = arguments.first.is_a?(Symbol) ? arguments : [@config.default_selector, arguments.first]
      @kind = kind.to_s
      @text = text.is_a?(String) || text.is_a?(Symbol) ? text.to_s : ''
      @calls = caller_locations.to_a
      @matched = nil
    end

    # `/html` is how Capybara itself reads a page's text. A locator that may rightly find nothing
    # cannot be told from a broken one.
    def watchable?
      !['', '/html'].include?(text) && kind != 'datalist_option' && least_count.positive? &&
        @scope.session.driver.wait?
    end

    # Whether the test asks, as with `has_css?`, and does not insist.
    def question?
      @calls.any? { |call| call.base_label == 'make_predicate' }
    end

    # An assertion gives no element, so it is looked for once more.
    def first_match(options = @options.reject { |name, _| [*COUNTS, :match].include?(name) })
      @scope.all(kind.to_sym, text, **options.merge(wait: 0)).first
    end

    def message(facts)
      facts.merge(kind: kind, locator: text, frames: frames, **query, page: script('read', matched))
    end

    def picture(subject)
      mask = script('mask', subject == 'match' ? matched : nil)
      return unless mask

      begin
        whole = subject == 'page' && whole_page(mask['whole'])
        whole ? { png: whole, view: mask['view'].merge('left' => 0, 'top' => 0) } : { png: window, view: mask['view'] }
      ensure
        script('unmask', nil)
      end
    rescue StandardError
      # A repair can do without a picture.
      nil
    end

    private

    def least_count
      least = @options[:count] || @options[:minimum] || @options[:between]&.min
      (least || (@options[:maximum] ? 0 : 1)).to_i
    end

    def query
      is_filtered = matched.nil? && (@options.keys - COUNTS - %i[wait match session_options]).any?
      {
        action: @calls.any? { |call| call.path.to_s.end_with?('capybara/node/actions.rb') },
        visible_only: [true, :visible].include?(@options.fetch(:visible, @config.ignore_hidden_elements)),
        prefers_exact: %i[smart prefer_exact].include?(@options.fetch(:match, @config.match)),
        expects_many: least_count > 1, is_question: question?, is_filtered_out: is_filtered && !first_match({}).nil?
      }
    end

    # The project's own lines, innermost first.
    def frames
      root = File.join(Dir.pwd, '')
      own = @calls.select do |call|
        path = call.absolute_path.to_s
        path.start_with?(root) && path != HERE && !path.include?('/gems/')
      end
      own.map { |call| { path: call.absolute_path.to_s.delete_prefix(root), line: call.lineno } }
    end

    def script(action, element)
      filter = @options.values_at(:text, :exact_text).grep(String).first
      order = {
        'action' => action, 'typed' => TaitiLocators.typed, 'locator' => text, 'text' => filter,
        'site' => @config.app_host, 'options' => kind == 'option'
      }
      scope = @scope.is_a?(Capybara::Node::Element) ? @scope : nil
      JSON.parse(@scope.session.evaluate_script(CALL, order, element, scope))
    end

    # Only Selenium's Chromium can see beyond the window. Playwright's driver keeps its browser private.
    def whole_page(parameters)
      driver = @scope.session.driver
      return unless driver.respond_to?(:browser) && driver.browser.respond_to?(:execute_cdp)

      driver.browser.execute_cdp('Page.captureScreenshot', **parameters.transform_keys(&:to_sym))['data']
    end

    def window
      Dir.mktmpdir do |folder|
        path = File.join(folder, 'window.png')
        @scope.session.driver.save_screenshot(path)
        [File.binread(path)].pack('m0')
      end
    end
  end

  # Talks to the taiti that started this run, one JSON document a line.
  class Conversation
    def initialize(address, test, selection)
      port, token = address.split(':')
      @socket = while_taiti_runs { TCPSocket.new('127.0.0.1', port.to_i) }
      ask(token: token, selection: selection, **test)
    end

    def consider(lookup, facts)
      answer = ask(lookup: lookup.message(facts))
      answer = ask(picture: lookup.picture(answer['picture'])) while answer['picture']
      answer['use']
    end

    # taiti hides the typed values in an error's message before it shows it.
    def trouble(error)
      ask(trouble: { failure: TaitiLocators.describe(error), typed: TaitiLocators.typed })
    end

    def finish(status, failure)
      ask(end: { status: status, failure: failure, typed: TaitiLocators.typed })
      @socket.close
    end

    private

    def ask(message)
      answer = while_taiti_runs do
        @socket.puts(JSON.generate(message))
        @socket.readline
      end
      JSON.parse(answer.force_encoding('UTF-8'))
    end

    # Cucumber would take `abort` for one failed scenario, and go on to the rest with its browser open.
    def while_taiti_runs
      yield
    rescue IOError, SystemCallError
      Cucumber.wants_to_quit = true if defined?(Cucumber.wants_to_quit)
      abort('taiti has stopped')
    end
  end

  # Keeps the page on which a scenario's last finder failed, until the scenario passes.
  class Capture
    def initialize(test)
      @test = test
      @name = Digest::SHA256.hexdigest(JSON.generate(test))[0, 16]
      @capture = nil
    end

    def consider(lookup, facts)
      @capture = nil
      return if lookup.matched

      message = lookup.message(facts)
      message[:locator] = message[:page]['locator'].to_s
      @capture = { schema: 1, test: @test, lookup: message, picture: lookup.picture('page') }
      nil
    end

    def finish(status, _failure)
      path = File.join(CAPTURES, "#{@name}.json")
      FileUtils.rm_f(path)
      return unless status == 'failed' && @capture

      FileUtils.mkdir_p(CAPTURES)
      File.write(path, JSON.generate(@capture))
    end
  end

  # Watches the finders of one scenario.
  class Scenario
    attr_reader :listener
    attr_accessor :step

    def initialize(listener)
      @listener = listener
      @step = nil
      @counts = Hash.new(0)
      @busy = false
    end

    # The block runs the finder or the assertion with the arguments and options that it is given.
    def watch(scope, arguments, options, is_assertion, &finder)
      lookup = Lookup.new(scope, arguments, options) unless @busy
      return finder.call(arguments, options) unless lookup && worth_watching?(lookup)

      while_busy { repair(scope, lookup, is_assertion) { |other| finder.call(*replaced(other, arguments, options)) } }
    end

    private

    # The block runs the finder: as it is written, or with the replacement that it is given.
    def repair(scope, lookup, is_assertion)
      result, error = attempt(scope) { yield nil }
      other = consult(lookup, is_assertion, result, error)
      count(lookup) if other || !error || lookup.question?
      return yield other if other
      raise error if error

      result
    end

    # Outside taiti, a question that finds nothing is no failure, and must cost no time.
    def worth_watching?(lookup)
      lookup.watchable? && (live? || !lookup.question?)
    end

    def live?
      listener.is_a?(Conversation)
    end

    def while_busy
      @busy = true
      yield
    ensure
      @busy = false
    end

    def count(lookup)
      @counts[[lookup.kind, lookup.text]] += 1
    end

    def replaced(other, arguments, options)
      return [arguments, options] unless other

      [[other['kind'].to_sym, other['text']], other['takes_first'] ? options.merge(match: :prefer_exact) : options]
    end

    # Inside `check` or `select` a finder does not wait, and a slow page would look broken.
    def attempt(scope)
      session = scope.session
      synchronized = session.synchronized
      session.synchronized = false if live?
      [yield, nil]
    rescue Capybara::ElementNotFound => e
      [nil, e]
    ensure
      session.synchronized = synchronized
    end

    # Watching must never fail a scenario that would pass.
    def consult(lookup, is_assertion, result, error)
      needs_element = is_assertion && (live? || error)
      lookup.matched = needs_element ? lookup.first_match : result
      facts = { occurrence: @counts[[lookup.kind, lookup.text]], step: step, assertion: is_assertion }
      listener.consider(lookup, facts)
    rescue StandardError => e
      listener.trouble(e) if live?
      nil
    end
  end

  # Every action, and `within`, finds its element through `find`. Every matcher and assertion that
  # an element is there goes through `assert_selector`.
  module Finders
    def find(*arguments, **options, &filter)
      scenario = TaitiLocators.scenario
      return super unless scenario

      scenario.watch(self, arguments, options, false) { |given, named| super(*given, **named, &filter) }
    end

    def first(*arguments, **options, &filter)
      scenario = TaitiLocators.scenario
      return super unless scenario

      scenario.watch(self, arguments, options, false) { |given, named| super(*given, **named, &filter) }
    end

    def assert_selector(*arguments, &filter)
      scenario = TaitiLocators.scenario
      return super unless scenario

      options = arguments.last.is_a?(Hash) ? arguments.pop : {}
      scenario.watch(self, arguments, options, true) { |given, named| super(*given, named.dup, &filter) }
    end
  end

  # Notes what is put into a field, so that it can be hidden.
  module Filling
    def set(value, **options)
      TaitiLocators.typed.push(value.to_s) unless [true, false].include?(value)
      super
    end
  end

  # The same for the answer to a dialog.
  module Prompting
    def accept_prompt(text = nil, **options)
      TaitiLocators.typed.push(options[:with].to_s)
      super
    end
  end

  # The same for single keys.
  module Typing
    def send_keys(*keys, **options)
      TaitiLocators.typed.concat(keys.flatten.grep(String))
      super
    end
  end
end

Capybara::Node::Base.prepend(TaitiLocators::Finders)
Capybara::Node::Element.prepend(TaitiLocators::Filling, TaitiLocators::Typing)
Capybara::Session.prepend(TaitiLocators::Prompting, TaitiLocators::Typing)
