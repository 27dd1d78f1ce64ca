receiveSamples('images/1-1-actual.png', {width: 8, height: 8, channels: 3, bits: 16, data: 'eAFjAIOXzCB4iR0Ed3OD4BJ+EOwVBsEycRCMlwZBD3kwVPBAhyBRUiCqbhCbeL0QdQpo+oekCQBeb1J1'});
