; Where is the text of a heredoc, as in `steps <<~GHERKIN`? The nth body belongs to the nth opening.
(heredoc_beginning) @heredoc_opening

(heredoc_body) @heredoc_body
