# frozen_string_literal: true

# Needs Ruby 3 and the gems appium_lib_core and rexml. APPIUM_CAPABILITIES names a YAML or JSON file of
# capabilities, and APPIUM_URL the server, if it is not http://127.0.0.1:4723.
require 'appium_lib_core'
require 'json'
require 'rexml/document'
require 'yaml'

# What the steps of mobile.feature are made of.
module TaitiMobile
  # A quoted argument of a step, written as in JSON.
  TEXT = '("(?:[^"\\\\]|\\\\.)*")'
  # The longest wait for an element or a screen, in seconds.
  PATIENCE = 5

  # Waits until the block gives something true, and returns what it gave last.
  def self.eventually
    deadline = Time.now + PATIENCE
    loop do
      result = yield
      return result if result || Time.now > deadline

      sleep 0.2
    end
  end

  # One Appium session.
  class Device
    STRATEGIES = { 'name' => :accessibility_id, 'accessibility' => :accessibility_id }.freeze

    attr_reader :driver

    def initialize
      capabilities = YAML.safe_load(File.read(ENV.fetch('APPIUM_CAPABILITIES'), mode: 'r:bom|utf-8'))
      server = { server_url: ENV.fetch('APPIUM_URL', 'http://127.0.0.1:4723') }
      @ios = capabilities['platformName'].to_s.casecmp?('ios')
      @driver = Appium::Core.for(capabilities: capabilities.transform_keys(&:to_sym), appium_lib: server).start_driver
      @app = capabilities.find { |name, _| name.end_with?('appPackage', 'bundleId') }&.last
    end

    # With noReset, a new session leaves the app on whichever screen it was.
    def relaunch = optional { mobile('terminateApp', **app) } && restart

    # The elements that a locator such as "id=start" finds.
    def all(locator)
      strategy, value = locator.split('=', 2)
      return driver.find_elements(STRATEGIES.fetch(strategy, strategy.to_sym), value) unless strategy == 'text'

      text = "concat('#{value.gsub("'") { %(', "'", ') }}', '')"
      driver.find_elements(:xpath, "//*[@text = #{text} or @label = #{text}]")
    end

    def find(locator)
      TaitiMobile.eventually { all(locator).find(&:displayed?) } || raise("nothing matches #{locator}")
    end

    def fill(locator, text)
      find(locator).tap(&:clear).send_keys(text)
      # Back would close an open keyboard, and not the screen.
      optional { mobile('hideKeyboard') }
    end

    def rotate
      driver.rotation = driver.orientation.to_s.casecmp?('portrait') ? :landscape : :portrait
    end

    def pause = app && mobile('backgroundApp', seconds: -1)

    def resume = mobile('activateApp', **app)

    # Android's terminateApp would also throw away the state that the app saved.
    def kill
      am_kill = -> { mobile('shell', command: 'am', args: ['kill', app[:appId]]) }
      # It spares an app in the foreground, so this fails early where the shell is not allowed.
      am_kill.call unless @ios
      pause
      sleep 2
      @ios ? mobile('terminateApp', **app) : am_kill.call
    end

    def restart = mobile(@ios ? 'launchApp' : 'activateApp', **app)

    def menu
      raise 'iOS has no Menu button: generate the suite without the feature `menu`' if @ios

      mobile('pressKey', keycode: 82)
    end

    def pinch(open)
      return mobile('pinch', scale: open ? 2.0 : 0.5, velocity: open ? 1.0 : -1.0) if @ios

      screen = driver.window_rect
      area = { left: screen.width / 4, top: screen.height / 4, width: screen.width / 2, height: screen.height / 2 }
      mobile(open ? 'pinchOpenGesture' : 'pinchCloseGesture', **area, percent: 0.5)
    end

    # The finger starts and ends at these shares of the screen's height.
    def drag(shares)
      screen = driver.window_rect
      from, to = shares.map { |share| [screen.width / 2, (screen.height * share).to_i] }
      driver.action.move_to_location(*from).pointer_down(:left).move_to_location(*to, duration: 0.6)
            .move_to_location(*to, duration: 0.3).pointer_up(:left).perform
    end

    private

    # Whether the driver did what the block asks.
    def optional
      yield
      true
    rescue Selenium::WebDriver::Error::WebDriverError
      false
    end

    def app
      @app ||= @ios ? mobile('activeAppInfo')['bundleId'] : mobile('getCurrentPackage')
      { (@ios ? :bundleId : :appId) => @app }
    end

    def mobile(command, **arguments) = driver.execute_script("mobile: #{command}", arguments)
  end

  # Compares screens by their elements.
  class Oracle
    SHOWN = %w[text content-desc label value checked selected enabled].freeze
    RELATIONS = {
      'equals' => ->(now, was) { now == was },
      'is part of' => ->(now, was) { (now - was).empty? },
      'includes' => ->(now, was) { (was - now).empty? },
      'overlaps' => ->(now, was) { was.empty? || !(now & was).empty? }
    }.freeze

    attr_reader :ignored

    def initialize(device)
      @device = device
      @remembered = []
      @ignored = []
    end

    # Keeps the screen, and which of its elements change by themselves.
    def remember
      TaitiMobile.eventually { screen.tap { sleep 0.2 } == screen }
      first = screen
      sleep 1.2
      last = screen
      @remembered.push([last, (first.keys | last.keys).reject { |path| first[path] == last[path] }])
    end

    # The relation is a key of RELATIONS.
    def check(relation)
      view, restless = @remembered.pop
      was = view.except(*restless).values
      now = []
      sleep 0.2
      return if TaitiMobile.eventually { RELATIONS.fetch(relation).call(now = screen.except(*restless).values, was) }

      raise "expected a screen that #{relation} the one remembered; gone: #{was - now}, new: #{now - was}"
    end

    private

    # What each visible leaf shows, by its path.
    def screen
      hidden = ignored.flat_map { |locator| @device.all(locator) }.map(&:rect)
      leaves = REXML::Document.new(@device.driver.page_source).get_elements('//*[not(*)]')
      leaves.reject { |leaf| hidden?(leaf, hidden) }
            .to_h { |leaf| [leaf.xpath, [leaf.name, *SHOWN.filter_map { |name| leaf[name] }]] }
    end

    def hidden?(leaf, areas)
      x, y = (leaf['bounds']&.scan(/-?\d+/) || [leaf['x'], leaf['y']]).map(&:to_i)
      [leaf['displayed'], leaf['visible']].include?('false') || areas.any? { |area| covers?(area, x, y) }
    end

    def covers?(area, left, top) = (0...area.width).cover?(left - area.x) && (0...area.height).cover?(top - area.y)
  end
end

text = TaitiMobile::TEXT

Given(/^the app is started$/) do
  @device = TaitiMobile::Device.new
  @oracle = TaitiMobile::Oracle.new(@device)
  @device.relaunch
end

After('@mobile') { @device&.driver&.quit }

Given(/^#{text} is ignored$/) { |locator| @oracle.ignored << JSON.parse(locator) }
When(/^I tap #{text}$/) { |locator| @device.find(JSON.parse(locator)).click }
When(/^I type #{text} into #{text}$/) { |words, locator| @device.fill(JSON.parse(locator), JSON.parse(words)) }
When(/^I do #{text}$/) { |action| pending("give #{action} a locator in the model") }
When(/^I wait (\d+) seconds$/) { |seconds| sleep seconds.to_i }
When(/^I run the script #{text}$/) { |script| @device.driver.execute_script(JSON.parse(script)) }
When(/^I rotate the device$/) { @device.rotate }
When(/^I (kill|restart|pause|resume) the app$/) { |gesture| @device.public_send(gesture) }
When(/^I press Back$/) { @device.driver.back }
When(/^I press Menu$/) { @device.menu }
When(/^I zoom (in|out)$/) { |direction| @device.pinch(direction == 'in') }
When(/^I scroll (down|up)$/) { |direction| @device.drag(direction == 'down' ? [0.65, 0.35] : [0.35, 0.65]) }
When(/^I remember the screen$/) { @oracle.remember }
Then(/^the app shows #{text}$/) { |locator| @device.find(JSON.parse(locator)) }
Then(/^the screen (equals|is part of|includes|overlaps) the one remembered$/) { |relation| @oracle.check(relation) }
