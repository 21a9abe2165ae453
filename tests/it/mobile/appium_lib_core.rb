# frozen_string_literal: true

# Stands in for the gem of this name, which Debian lacks. The gem is also a layer over
# selenium-webdriver; this has only what the generated steps use of that layer.
require 'selenium-webdriver'

module Appium
  # Opens sessions.
  class Core
    def self.for(capabilities:, appium_lib:) = new(capabilities, appium_lib.fetch(:server_url))

    def initialize(capabilities, url)
      prefixed = capabilities.transform_keys { |name| name.match?(/^platformName$|:/) ? name.to_s : "appium:#{name}" }
      @options = { url: url, capabilities: Selenium::WebDriver::Remote::Capabilities.new(prefixed) }
    end

    def start_driver = Driver.new(**@options)
  end

  # A session.
  class Driver < Selenium::WebDriver::Remote::Driver
    def find_elements(strategy, value)
      command(:post, 'elements', using: strategy.to_s.tr('_', ' '), value: value)
        .map { |reference| Element.new(bridge, reference.values.first) }
    end

    def orientation = command(:get, 'orientation').downcase.to_sym

    def rotation=(orientation)
      command(:post, 'orientation', orientation: orientation.to_s.upcase)
    end

    def window_rect = manage.window.rect

    def back = navigate.back

    def action = Selenium::WebDriver::ActionBuilder.new(bridge)

    private

    def command(verb, path, body = nil) = bridge.http.call(verb, "session/#{bridge.session_id}/#{path}", body)['value']
  end

  # Selenium asks these of a page's JavaScript, which a native app lacks.
  class Element < Selenium::WebDriver::Element
    def displayed? = bridge.http.call(:get, "session/#{bridge.session_id}/element/#{@id}/displayed", nil)['value']
  end
end
