# Real text: about two hours on two cores, and under 6 MB. For half a million pairs or more.
text: {vocabulary_size: 8000}
model: {width: 192, encoder_layers: 4, decoder_layers: 2, dropout: 0}
training:
  steps: 7000
  batch_tokens: 4000
  muon_rate: 0.01
  adam_rate: 0.005
  weight_decay: 0.03
  warmup: 0.05
  checkpoints: 30
