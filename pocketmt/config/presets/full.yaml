# A GPU, or a night: about 40 passes over a corpus of Tatoeba's size.
model: {width: 256, encoder_layers: 4, decoder_layers: 2, dropout: 0.2}
training:
  steps: 5300
  batch_tokens: 10000
  muon_rate: 0.01
  adam_rate: 0.005
  weight_decay: 0.05
  warmup: 0.05
  checkpoints: 40
