"""The Django project. It never imports torch or gensim: it sends work to the workers by name."""
