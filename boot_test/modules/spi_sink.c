// An SPI bus with nothing on it, so that the display's driver has a real /dev/spidev0.0 to write to.
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/spi/spi.h>

static int discard(struct spi_controller *bus, struct spi_device *device, struct spi_transfer *transfer)
{
	return 0;
}

static int __init plug_in(void)
{
	// spidev binds only to the parts that it lists, and this is one.
	struct spi_board_info display = { .modalias = "dh2228fv", .max_speed_hz = 125000000 };
	struct platform_device *parent = platform_device_register_simple("spi-sink", 0, NULL, 0);
	struct spi_controller *bus = IS_ERR(parent) ? NULL : spi_alloc_master(&parent->dev, 0);

	if (!bus)
		return -ENOMEM;
	bus->bus_num = 0;
	bus->num_chipselect = 1;
	bus->mode_bits = SPI_CPOL | SPI_CPHA;
	bus->transfer_one = discard;
	return spi_register_controller(bus) ?: spi_new_device(bus, &display) ? 0 : -ENODEV;
}
module_init(plug_in);
MODULE_LICENSE("Dual BSD/GPL");
