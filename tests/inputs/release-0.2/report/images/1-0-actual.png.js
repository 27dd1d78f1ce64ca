receiveSamples('images/1-0-actual.png', {width: 8, height: 8, channels: 3, bits: 8, data: 'eAFjYOXiF5GUU9bQNTK3cXTzDgiNik/JzCuuGCIAALdfVCU='});
