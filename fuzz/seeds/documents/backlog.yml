schema: 1
tasks:
  - &first {name: 7, task: T1, status: in progress, assignee: grades team, estimate: 2d, files: [a.rb]}
  - name: Notices
    after: 7
    text: Pin a notice
    gherkin: |
      Feature: Notices
