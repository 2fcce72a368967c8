/* Trains a dense network on Fashion-MNIST, on the back end that TANDEM_BACKEND names.
 * fashion_network.h has the network, and fashion_training.h the loop. */
#include <tandem/tandem.h>

#include "fashion_network.h"

int main(int argc, char **argv)
{
    struct settings settings = parse_settings(argc, argv, "fashion_mlp", EPOCHS, BATCH);
    tdm_context *ctx = open_context();
    struct fashion data = load_fashion(ctx, settings.dir);
    tdm_tensor rng = tdm_rng(ctx, 1);
    struct network net;
    struct classifier classifier = make_classifier(&net, rng);
    train(&classifier, &data, rng, settings, (struct crew){.size = 1});
    tdm_close(ctx);
    return 0;
}
