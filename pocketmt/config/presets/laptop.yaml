# Five to ten minutes of training on two cores, whatever the corpus. The length follows the data.
text: {vocabulary_size: 4000}
model: {width: 128, encoder_layers: 3, decoder_layers: 2, dropout: 0}
training: {steps: 1800, batch_tokens: 2500, muon_rate: 0.015, adam_rate: 0.01}
