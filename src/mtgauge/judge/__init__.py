"""A large language model as the judge of translations, through any OpenAI-compatible server."""
