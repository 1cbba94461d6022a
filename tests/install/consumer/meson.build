project('consumer', 'c')

cudaops = dependency('cudaops', fallback: 'gst-cudaops')
test('consumer', executable('consumer', 'main.c', dependencies: cudaops))
