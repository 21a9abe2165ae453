first:
  title: Hello
  author: alice
<% 3.times do |n| %>
post_<%= n %>:
  title: "Post <%= n %>"
<% end %>
