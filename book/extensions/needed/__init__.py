"""Which features are needed: true and false picks on problems whose truth is known."""
