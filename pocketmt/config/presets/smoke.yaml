# Every stage in a few minutes. Enough for the starter corpus, and for no real one.
validation: {dev_size: 400, test_size: 500}
ablation:
  proxy: {steps: 150, batch_tokens: 600, width: 48, vocabulary_size: 1000}
text: {vocabulary_size: 1600, max_length: 40}
model: {width: 96, encoder_layers: 2, decoder_layers: 1, dropout: 0}
training: {steps: 600, batch_tokens: 1200, muon_rate: 0.015, adam_rate: 0.01, checkpoints: 5}
