# frozen_string_literal: true

# Requests each path given from the application in the current folder, with real ActionPack.
# Prints, for each, the templates that were rendered and the texts of the page's links.

require "json"
require "action_controller"
require "action_view"
require "active_model"

# Stands in for the part of railties that a routes file mentions.
module Rails
  def self.application
    @application ||= Struct.new(:routes).new(ActionDispatch::Routing::RouteSet.new)
  end
end

# Notes each template that runs, whether as a page, a partial, a spacer or a layout.
module Recording
  def self.paths
    @paths ||= []
  end

  def render(...)
    Recording.paths << identifier.delete_prefix("#{Dir.pwd}/")
    super
  end
end

# The namespace of some of the application's controllers.
module Staff; end

def autoload_application
  Dir["app/{controllers,models}/**/*.rb"].each do |path|
    *namespaces, name = path.split("/").drop(2).map { |part| part.delete_suffix(".rb").camelize }
    namespaces.reduce(Object, :const_get).autoload(name, File.expand_path(path))
  end
end

def page(path)
  Recording.paths.clear
  _status, _headers, body = Rails.application.routes.call(Rack::MockRequest.env_for(path))
  [Recording.paths.dup, body.body.scan(/<a [^>]*>([^<]*)/).flatten]
end

ActionView::Template.prepend(Recording)
ActionController::Base.append_view_path("app/views")
I18n.load_path.concat(Dir["config/locales/*.yml"])
autoload_application
load "config/routes.rb"
puts JSON.generate(ARGV.map { |path| page(path) })
