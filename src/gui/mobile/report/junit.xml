<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="{{ name }}" tests="{{ rows|length }}" failures="{{ failed }}" errors="{{ not_run }}" skipped="{{ rows|selectattr("status", "in", ["skipped", "known"])|list|length }}">
{%- for check in rows %}
    <testcase classname="{{ name }}.test{{ check.test }}" name="{{ check.title }}">
  {%- set details %}{{ check.reasons|join("\n") }}
Steps: {{ check.reproduction|join(", ") }}{% endset %}
  {%- if check.status == "failed" %}
      <failure message="{{ check.reasons|first }}">{{ details }}</failure>
  {%- elif check.status == "flaky" %}
      <system-out>Failed once, and passed when played again:
{{ details }}</system-out>
  {%- elif check.status == "known" %}
      <skipped message="Known failure: {{ check.reasons|first }}"/>
  {%- elif check.status == "skipped" %}
      <skipped message="{{ check.reasons|first }}"/>
  {%- elif check.status == "not run" %}
      <error message="Not run: {{ check.reasons|first }}"/>
  {%- endif %}
    </testcase>
{%- endfor %}
{%- if error %}
    <system-err>{{ error }}</system-err>
{%- endif %}
  </testsuite>
</testsuites>
