"""The theorems that chain single steps into a guarantee, each with the obligations that it rests on."""
