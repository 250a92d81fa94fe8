# Five to ten minutes of training on two cores. These are also the settings' own defaults.
model: {width: 128, encoder_layers: 3, decoder_layers: 2}
training: {steps: 1800, batch_tokens: 2500}
