# Real text: up to two hours on two cores, and under 6 MB. For half a million pairs or more.
text: {vocabulary_size: 8000}
model: {width: 160, encoder_layers: 4, decoder_layers: 2, dropout: 0}
training:
  steps: 5400
  batch_tokens: 5000
  muon_rate: 0.012
  adam_rate: 0.007
  weight_decay: 0.03
  warmup: 0.05
  checkpoints: 30
